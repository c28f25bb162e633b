package trace

import "reflect"

// Rewrite gives a copy of an event's data, or the like, with every text in it passed through edit.
func Rewrite[T any](data T, edit func(string) string) T {
	rewrite(reflect.ValueOf(&data).Elem(), edit)
	return data
}

// rewrite edits a value in place, and first copies whatever it shares.
func rewrite(v reflect.Value, edit func(string) string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(edit(v.String()))
	case reflect.Struct:
		for _, field := range v.Fields() {
			rewrite(field, edit)
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			rewrite(v.Index(i), edit)
		}
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return
		}
		old := reflect.Indirect(v.Elem())
		own := reflect.New(old.Type())
		own.Elem().Set(old)
		rewrite(own.Elem(), edit)
		v.Set(own)
	default:
	}
}
