package promise

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	_ "bellows.dev/bellows/proto"
)

// protocol stands for the Go package too, which is generated from the same names and types.
func protocol() (s surface) {
	protoregistry.GlobalFiles.RangeFilesByPackage("bellows", func(file protoreflect.FileDescriptor) bool {
		s = append(s, ofMessages(file.Messages(), file.Enums())...)
		return true
	})
	return s
}

func ofMessages(messages protoreflect.MessageDescriptors, enums protoreflect.EnumDescriptors) (s surface) {
	for i := range enums.Len() {
		enum := enums.Get(i)
		for j := range enum.Values().Len() {
			value := enum.Values().Get(j)
			s.add("%s.%s = %d", enum.FullName(), value.Name(), value.Number())
		}
	}
	for i := range messages.Len() {
		message := messages.Get(i)
		s.add("%s message", message.FullName())
		for j := range message.Fields().Len() {
			field := message.Fields().Get(j)
			s.add("%s = %d %s", field.FullName(), field.Number(), fieldType(field))
		}
		s = append(s, ofMessages(message.Messages(), message.Enums())...)
	}
	return s
}

func fieldType(field protoreflect.FieldDescriptor) string {
	name := field.Kind().String()
	if field.Message() != nil {
		name = string(field.Message().FullName())
	} else if field.Enum() != nil {
		name = string(field.Enum().FullName())
	}
	switch {
	case field.Cardinality() == protoreflect.Repeated:
		return "repeated " + name
	case field.HasOptionalKeyword():
		return "optional " + name
	case field.ContainingOneof() != nil:
		return fmt.Sprintf("%s in %s", name, field.ContainingOneof().Name())
	}
	return name
}
