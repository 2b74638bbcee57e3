import org.apache.spark.sql.api.java.UDF2;

/** The ETL suite's Java UDF: a business rule that gives a sale's discount in percent. */
public final class Discount implements UDF2<String, Integer, Integer> {
  private static final long serialVersionUID = 1;

  @Override
  public Integer call(String coupon, Integer quantity) {
    int forVolume = quantity >= 4 ? 5 : 0;
    if (coupon == null || !coupon.startsWith("save-")) {
      return forVolume;
    }
    return Math.min(30, forVolume + Integer.parseInt(coupon.substring(5)) % 6 * 5);
  }
}
