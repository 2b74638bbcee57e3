package promise

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

type object = map[string]any

// limits are the keywords that can only refuse values.
var limits = strings.Fields("minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern minItems maxItems uniqueItems minProperties maxProperties if then not allOf oneOf")

func chart(t *testing.T) surface {
	return ofChart(t, read(t, root+"/charts/bellows/values.schema.json"))
}

func ofChart(t *testing.T, source string) surface {
	var schema object
	check(t, yaml.Unmarshal([]byte(source), &schema))
	walk := schemaWalk{definitions: as[object](schema["definitions"])}
	walk.describe("values", schema)
	return walk.surface
}

func crds(t *testing.T) (s surface) {
	for _, path := range glob(t, root+"/config/crd/*.yaml") {
		s = append(s, ofCRD(t, read(t, path))...)
	}
	return s
}

func ofCRD(t *testing.T, source string) surface {
	var crd struct {
		Spec struct {
			Group, Scope string
			Names        struct {
				Kind, Plural string
				ShortNames   []string
			}
			Versions []struct {
				Name         string
				Served       bool
				Subresources object
				Schema       struct{ OpenAPIV3Schema object }
			}
		}
	}
	check(t, yaml.Unmarshal([]byte(source), &crd))
	names, walk := crd.Spec.Names, schemaWalk{onlyDescribed: true}
	for _, version := range crd.Spec.Versions {
		if !version.Served {
			continue
		}
		path := names.Kind + "/" + version.Name
		for _, name := range append(names.ShortNames, names.Plural) {
			walk.add("%s served as %s.%s, %s", path, name, crd.Spec.Group, crd.Spec.Scope)
		}
		for name := range version.Subresources {
			walk.add("%s subresource %s", path, name)
		}
		walk.describe(path, version.Schema.OpenAPIV3Schema)
	}
	return walk.surface
}

type schemaWalk struct {
	surface
	definitions object
	// onlyDescribed leaves out the insides of Kubernetes's types, from which tools/slimcrd strips the descriptions.
	onlyDescribed bool
}

func (w *schemaWalk) describe(path string, schema object) {
	if reference, found := strings.CutPrefix(as[string](schema["$ref"]), "#/definitions/"); found {
		schema = as[object](w.definitions[reference])
	}
	w.describeValues(path, schema)
	for name, field := range as[object](schema["properties"]) {
		field := as[object](field)
		if w.onlyDescribed && field["description"] == nil {
			continue
		}
		if slices.Contains(list(schema["required"]), any(name)) && field["default"] == nil {
			w.add("%s requires field %s", path, name)
		}
		w.describe(path+"."+name, field)
	}
	for keyword, suffix := range map[string]string{"items": "[]", "additionalProperties": ".*", "anyOf": ""} {
		for _, inner := range list(schema[keyword]) {
			if inner == false {
				w.add("%s requires known fields", path)
			} else {
				w.describe(path+suffix, as[object](inner))
			}
		}
	}
}

func (w *schemaWalk) describeValues(path string, schema object) {
	for _, kind := range list(schema["type"]) {
		w.add("%s", strings.TrimSpace(fmt.Sprint(path, " ", kind, " ", as[string](schema["format"]))))
	}
	for _, value := range append(list(schema["enum"]), list(schema["const"])...) {
		w.add("%s value %s", path, compact(value))
		w.add("%s requires a listed value", path)
	}
	for _, keyword := range []string{"nullable", "x-kubernetes-preserve-unknown-fields"} {
		if schema[keyword] == true {
			w.add("%s %s", path, keyword)
		}
	}
	for _, keyword := range limits {
		if limit, found := schema[keyword]; found {
			w.add("%s requires %s %s", path, keyword, compact(limit))
		}
	}
	for _, validation := range list(schema["x-kubernetes-validations"]) {
		w.add("%s requires rule %q", path, as[object](validation)["rule"])
	}
}

// list reads a keyword that may hold one value or several.
func list(value any) []any {
	if several, isList := value.([]any); isList || value == nil {
		return several
	}
	return []any{value}
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func compact(value any) []byte {
	text, _ := json.Marshal(value) // It was read as JSON.
	return text
}
