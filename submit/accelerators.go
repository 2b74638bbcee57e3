package submit

const keyExtensions = "spark.sql.extensions"

// accelerator is another engine for Spark's SQL, with the property that loads it and the one that turns it off.
type accelerator struct{ name, key, class, switchKey string }

var (
	rapids       = accelerator{"RAPIDS", keyPlugins, "com.nvidia.spark.SQLPlugin", "spark.rapids.sql.enabled"}
	accelerators = []accelerator{
		rapids,
		{"Auron", keyExtensions, "org.apache.spark.sql.auron.AuronSparkSessionExtension", "spark.auron.enable"},
		{"Comet", keyPlugins, "org.apache.spark.CometPlugin", "spark.comet.enabled"},
		{"Comet", keyExtensions, "org.apache.comet.CometSparkSessionExtensions", "spark.comet.enabled"},
		{"Gluten", keyPlugins, "org.apache.gluten.GlutenPlugin", "spark.gluten.enabled"},
	}
)

func (r *renderer) uses(a accelerator) bool {
	return r.properties.lists(a.key, ",", a.class) && r.boolean(a.switchKey, true)
}

func (r *renderer) warnOfOtherAccelerators() {
	for _, a := range accelerators {
		if r.uses(a) {
			r.warn(r.origin(a.key), "loads %s beside Bellows's engine, which is untested; remove %s, or set %s to false", a.name, a.class, KeyEnabled)
		}
	}
}
