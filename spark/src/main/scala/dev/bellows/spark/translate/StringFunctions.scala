package dev.bellows.spark.translate

import java.util.Locale

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.util.{CharVarcharCodegenUtils, CollationSupport, StringUtils}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{IntegerType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/** The functions of strings that are more than a comparison of bytes. */
private object StringFunctions {
  val lookup: PartialFunction[Expression, NativeCall] = {
    case StartsWith(text, part) => NativeCall.of("starts_with", text, part)
    case EndsWith(text, part)   => NativeCall.of("ends_with", text, part)
    case Contains(text, part)   => NativeCall.of("contains", text, part)

    case e: Concat if e.dataType == StringType && e.children.nonEmpty => NativeCall.of("concat", e.children: _*)
    case e: Substring if e.dataType == StringType                     => NativeCall.of("substring", e.children: _*)
    case Length(text) if text.dataType == StringType                  => NativeCall.of("length", text)

    case Like(text, pattern @ Literal(value: UTF8String, StringType), escape) if isValid(value, escape) =>
      NativeCall.of("like", text, pattern, Literal(escape.toString))

    case Upper(text) if upperIgnoresContext => NativeCall.of("upper", text, upperCases)

    // Spark adds these two for CHAR columns: one as it reads them, and one to compare those of different lengths.
    case e: StaticInvoke if e.staticObject == classOf[CharVarcharCodegenUtils] && e.functionName == "readSidePadding" =>
      NativeCall.of("pad", e.arguments: _*)
    case StringRPad(text, length @ Literal(_, IntegerType), filler) if filler == Literal(" ") =>
      NativeCall.of("substring", Step("pad", StringType, Seq(text, length)), Literal(1), length)
  }

  private def isValid(pattern: UTF8String, escape: Char): Boolean =
    pattern.isValid && !escape.isSurrogate && Try(StringUtils.escapeLikeRegex(pattern.toString, escape)).isSuccess

  private def upperIgnoresContext: Boolean =
    SQLConf.get.getConfString("spark.sql.icu.caseMappings.enabled").toBoolean &&
      !Set("az", "el", "hy", "lt", "tr").contains(Locale.getDefault.getLanguage)

  /** Spark's own answer for each character beyond ASCII that has another case. */
  private lazy val upperCases: Literal = {
    val endOfCasedPlanes = 0x20000
    val entries = for {
      code <- 0x80 until endOfCasedPlanes if Character.getType(code) != Character.SURROGATE
      character = Character.toString(code)
      upper = CollationSupport.Upper.execBinaryICU(UTF8String.fromString(character)).toString if upper != character
    } yield character + upper
    Literal(entries.mkString(" "))
  }
}
