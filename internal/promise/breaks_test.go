package promise

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
)

// An edit of a source, and a break that it causes, or "" if it causes none.
type edit struct{ old, new, want string }

func expect(t *testing.T, describe func(*testing.T, string) surface, source string, edits []edit) {
	t.Helper()
	for _, e := range edits {
		if !strings.Contains(source, e.old) {
			t.Fatalf("the source lacks %q", e.old)
		}
		got := breaks(describe(t, source), describe(t, strings.Replace(source, e.old, e.new, 1)))
		if e.want == "" && len(got) > 0 || e.want != "" && !slices.Contains(got, e.want) {
			t.Errorf("%q to %q: got %q, want %q", e.old, e.new, got, e.want)
		}
	}
}

func TestCRDBreaks(t *testing.T) {
	expect(t, ofCRD, `spec: {group: g, scope: Cluster, names: {kind: Job, plural: jobs}, versions: [{name: v1, served: true, schema: {openAPIV3Schema: {
  type: object, required: [mode], properties: {
    mode: {description: D, type: string, enum: [a, b]},
    size: {description: D, type: integer, minimum: 0},
    pod: {description: D, x-kubernetes-preserve-unknown-fields: true, properties: {foreign: {type: string}}}}}}}]}`, []edit{
		{"served: true", "served: false", "lost Job/v1 served as jobs.g, Cluster"},
		{"size:", "count:", "lost Job/v1.size integer"},
		{"integer", "string", "lost Job/v1.size integer"},
		{"[mode]", "[mode, size]", "added Job/v1 requires field size"},
		{"[mode], properties: {", "[mode, more], properties: {more: {description: D},", "added Job/v1 requires field more"},
		{"[a, b]", "[a]", `lost Job/v1.mode value "b"`},
		{"minimum: 0", "enum: [1]", "added Job/v1.size requires a listed value"},
		{"minimum: 0", "minimum: 1", "added Job/v1.size requires minimum 1"},
		{"minimum: 0", "x-kubernetes-validations: [{rule: self > 1}]", `added Job/v1.size requires rule "self > 1"`},
		{"fields: true", "fields: false", "lost Job/v1.pod x-kubernetes-preserve-unknown-fields"},
		{"[a, b]", "[a, b, c]", ""},
		{"[mode]", "[]", ""},
		{"minimum: 0", "default: 1", ""},
		{"foreign", "other", ""},
		{"size:", "more: {description: D, type: object, required: [a], properties: {a: {description: D}}}, size:", ""},
	})
}

func TestChartBreaks(t *testing.T) {
	expect(t, ofChart, `{definitions: {names: {items: {type: string}}}, properties: {tag: {type: [string, integer]}, pods: {$ref: "#/definitions/names"}}}`, []edit{
		{"tag:", "version:", "lost values.tag string"},
		{"[string, integer]", "string", "lost values.tag integer"},
		{"{type: string}", "{type: object}", "lost values.pods[] string"},
		{"tag: {", "tag: {additionalProperties: false, ", "added values.tag requires known fields"},
		{"tag:", "more: {type: string}, tag:", ""},
	})
}

func TestProtocolBreaks(t *testing.T) {
	expect(t, func(t *testing.T, source string) surface {
		var written descriptorpb.FileDescriptorProto
		check(t, prototext.Unmarshal([]byte(source), &written))
		file, err := protodesc.NewFile(&written, nil)
		check(t, err)
		return ofMessages(file.Messages(), file.Enums())
	}, `name: "f" syntax: "proto3" message_type {name: "M" field {name: "id" number: 1 type: TYPE_INT32}
  enum_type {name: "E" value {name: "A" number: 0} value {name: "B" number: 2}}}`, []edit{
		{"number: 1", "number: 3", "lost M.id = 1 int32"},
		{"INT32", "SINT32", "lost M.id = 1 int32"},
		{"INT32", "INT32 label: LABEL_REPEATED", "lost M.id = 1 int32"},
		{`field {name: "id" number: 1 type: TYPE_INT32}`, "", "lost M.id = 1 int32"},
		{"number: 2", "number: 3", "lost M.E.B = 2"},
		{`value {name: "B" number: 2}`, "", "lost M.E.B = 2"},
		{"field", `field {name: "more" number: 2 type: TYPE_BOOL} field`, ""},
	})
}

func TestGoBreaks(t *testing.T) {
	expect(t, func(t *testing.T, source string) surface {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", source, 0)
		check(t, err)
		checked, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
		check(t, err)
		return ofPackage(checked)
	}, `package p; const Kind = "a"; type Set struct{ Size int }; func (Set) Len() {}; type Store interface{ Open(name string) }; func Main(set Set) {}`, []edit{
		{"Main", "Run", "lost p.Main func(p.Set)"},
		{"set Set", "set *Set", "lost p.Main func(p.Set)"},
		{`"a"`, `"b"`, `lost p.Kind = "a"`},
		{"Size int", "Size int64", "lost p.Set.Size int"},
		{"(Set)", "(*Set)", "lost p.Set.Len func()"},
		{"Open(name string)", "", "lost p.Store.Open func(string)"},
		{"Open", "Close(); Open", "added p.Store requires method Close"},
		{"name string", "url string", ""},
		{"Size int", "Size, More int", ""},
		{"func Main", "type More interface{ Close() }; func Main", ""},
	})
}

func TestCommandBreaks(t *testing.T) {
	expect(t, func(_ *testing.T, source string) surface {
		return ofCommand([]string{"b"}, func(words []string) string { return strings.Split(source, "|")[len(words)] })
	}, "Usage:\n  b [command]\n\n  list   List them\n|Usage:\n  -o, --output string   Its form\n      --wait   Stay\n  -socket string\n    \tA path\n", []edit{
		{"list ", "show ", "lost b list"},
		{"--output", "--format", "lost b list --output VALUE"},
		{"-o,", "   ", "lost b list -o VALUE"},
		{"--wait", "--wait duration", "lost b list --wait"},
		{"-socket", "-path", "lost b list --socket VALUE"},
		{"--wait", `--wait string[="all"]`, ""},
	})
}

func TestSettingBreaks(t *testing.T) {
	expect(t, ofSettings, `package p; var pluginSettings = []string{"simd"}; var choiceSettings = []string{"share"}`, []edit{
		{"simd", "level", "lost spark.bellows.simd"},
		{"share", "part", "lost spark.bellows.driver.gpu.share"},
		{`"simd"`, `"more", "simd"`, ""},
	})
}

func TestMetricBreaks(t *testing.T) {
	expect(t, ofMetrics, `package p; var _ = NewDesc("bellows_used", "Help.", []string{"queue"}); var _ = NewCounter(Opts{Name: "bellows_total"})`, []edit{
		{"bellows_total", "bellows_count", "lost bellows_total"},
		{"queue", "pool", "lost bellows_used label queue"},
		{"Help.", "Other help.", ""},
	})
}

func TestAReleaseIsStoredOnce(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "1.0.0")
	check(t, store(folder, map[string]surface{"s.txt": {"b", "a", "b"}}))
	err := store(folder, map[string]surface{"s.txt": {"c"}})
	if got := read(t, filepath.Join(folder, "s.txt")); !errors.Is(err, fs.ErrExist) || got != "a\nb\n" {
		t.Errorf("got %v and %q", err, got)
	}
}
