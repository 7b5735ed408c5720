package botfray

import "strconv"

// JSON is a part of a message. A missing field or item reads as zero, false or empty.
type JSON struct {
	Value any // as encoding/json decodes it
}

func (j JSON) Has(key string) bool { return j.Get(key).Value != nil }

func (j JSON) Get(key string) JSON {
	fields, _ := j.Value.(map[string]any)
	return JSON{fields[key]}
}

func (j JSON) At(index int) JSON {
	if values, _ := j.Value.([]any); index < len(values) {
		return JSON{values[index]}
	}
	return JSON{}
}

func (j JSON) Items() []JSON {
	values, _ := j.Value.([]any)
	items := make([]JSON, len(values))
	for index, value := range values {
		items[index] = JSON{value}
	}
	return items
}

func (j JSON) Bool() bool { return j.Value == true }

func (j JSON) Text() string {
	text, _ := j.Value.(string)
	return text
}

// Number also reads a 64-bit number, which the bridge sends as text.
func (j JSON) Number() float64 {
	if number, ok := j.Value.(float64); ok {
		return number
	}
	number, _ := strconv.ParseFloat(j.Text(), 64)
	return number
}

func (j JSON) Int() int { return int(j.Number()) }
