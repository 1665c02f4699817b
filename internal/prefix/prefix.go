// Package prefix matches names by how they start.
package prefix

// Any reports whether text starts with one of the prefixes, none of which may be empty.
func Any[Text string | []byte](text Text, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && text[0] == prefix[0] && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}
