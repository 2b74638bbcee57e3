package promise

import (
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"
	"testing"
)

const module = "bellows.dev/bellows/"

func goPackages(t *testing.T) (s surface) {
	public := []string{"./api/v1beta2", "./api/v1alpha1", "./api/connect/v1alpha1", "./extension", "./executor"}
	compiled := map[string]string{}
	for _, line := range goList(t, "{{.ImportPath}} {{.Export}}", append([]string{"-export"}, public...)...) {
		path, file, _ := strings.Cut(line, " ")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, folder := range public {
		imported, err := packages.Import(module + strings.TrimPrefix(folder, "./"))
		check(t, err)
		s = append(s, ofPackage(imported)...)
	}
	return s
}

func ofPackage(p *types.Package) (s surface) {
	for _, name := range p.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		path := shortPath(p) + "." + name
		switch declared := p.Scope().Lookup(name).(type) {
		case *types.TypeName:
			s = append(s, ofType(path, declared.Type())...)
		case *types.Const:
			s.add("%s const %s", path, spell(declared.Type()))
			if declared.Val().Kind() == constant.String { // A number is a limit, which may move as a default may.
				s.add("%s = %s", path, declared.Val().ExactString())
			}
		default:
			s.add("%s %s", path, spell(declared.Type()))
		}
	}
	return s
}

func ofType(path string, declared types.Type) (s surface) {
	switch underlying := declared.Underlying().(type) {
	case *types.Struct:
		s.add("%s struct", path)
		for field := range underlying.Fields() {
			if field.Exported() {
				s.add("%s.%s %s", path, field.Name(), spell(field.Type()))
			}
			if field.Embedded() {
				s.add("%s embeds %s", path, field.Name())
			}
		}
	case *types.Interface:
		s.add("%s interface", path)
		for method := range underlying.Methods() {
			s.add("%s requires method %s", path, method.Name())
		}
	default:
		s.add("%s type %s", path, spell(underlying))
	}
	for receiver, suffix := range map[types.Type]string{declared: "", types.NewPointer(declared): " on a pointer"} {
		for method := range types.NewMethodSet(receiver).Methods() {
			isPromoted := len(method.Index()) > 1
			if name := method.Obj().Name(); token.IsExported(name) && !isPromoted && !strings.HasPrefix(name, "DeepCopy") {
				s.add("%s.%s %s%s", path, name, spell(method.Type()), suffix)
			}
		}
	}
	return s
}

// spell leaves out the names of parameters and results, which callers do not depend on.
func spell(t types.Type) string {
	if signature, isFunction := t.(*types.Signature); isFunction {
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, shortPath)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for variable := range tuple.Variables() {
		variables = append(variables, types.NewParam(token.NoPos, nil, "", variable.Type()))
	}
	return types.NewTuple(variables...)
}

func shortPath(p *types.Package) string { return strings.TrimPrefix(p.Path(), module) }
