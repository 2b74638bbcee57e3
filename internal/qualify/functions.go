package qualify

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"bellows.dev/bellows/internal/eventlog"
)

// support is a column of the table in docs/functions.md.
type support int

const (
	unlisted support = iota
	native
	nativeInSomeForms
	byCallback
	inSpark
)

//go:embed functions.generated.txt
var supportTable string

// supportByName leaves underscores out of its names, because plans spell some functions in camel case.
var supportByName = sync.OnceValue(func() map[string]support {
	functions, quoted := map[string]support{}, regexp.MustCompile("`(\\w+)`")
	for row := range strings.Lines(supportTable) {
		for column, cell := range strings.Split(row, " | ") {
			for _, match := range quoted.FindAllStringSubmatch(cell, -1) {
				functions[folded(match[1])] = support(column)
			}
		}
	}
	return functions
})

func folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[folded(word)] = true
	}
	return set
}

// planSyntax is what looks like a call in a plan, but is a type, a clause or the optimizer's own. The table has no row for these,
// and without this list they would be taken for UDFs.
var planSyntax = setOf(`
	decimal DecimalType StructType StructField ArrayType MapType StringType varchar char List Vector ArrayBuffer ArraySeq Seq Some Map input
	hashpartitioning rangepartitioning RoundRobinPartitioning HashedRelationBroadcastMode ExistenceJoin
	windowspecdefinition specifiedwindowframe unboundedpreceding$ unboundedfollowing$ currentrow$ lambdafunction
	isnull isnotnull coalesce atleastnnonnulls assertnotnull knownnotnull knownnullable knownnotcontainsnull
	knownfloatingpointnormalized normalizenanandzero UnscaledValue MakeDecimal CheckOverflow CheckOverflowInSum promote_precision
	ansi_cast try_cast tryeval gettimestamp precisetimestampconversion empty2null likeall likeany notlikeall notlikeany
	dynamicpruningexpression might_contain bloom_filter_agg pivotfirst replicaterows staticinvoke invoke`)

var (
	aggregateMode = regexp.MustCompile(`^(partial|merge|finalmerge)_`)
	// A function that Spark rewrites into a call of a static method, such as ExpressionImplUtils.aesEncrypt.
	staticMethod = regexp.MustCompile(`^[A-Z]\w*\$?\.(\w+)$`)
)

// functionOf returns "" for a call that says nothing about support.
func functionOf(call eventlog.Call) (string, support) {
	name := call.Name
	if call.Aggregates {
		name = aggregateMode.ReplaceAllString(name, "")
	}
	method := staticMethod.FindStringSubmatch(name)
	if method != nil {
		name = method[1]
	}
	how := supportByName()[folded(name)]
	if how == unlisted && (method != nil || planSyntax[folded(name)]) {
		return "", native
	}
	// Plans print some, such as SIN, in capitals.
	if how != unlisted && name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	return name, how
}
