package bazel

import "unicode/utf8"

// fromLatin1 restores a path or label of Bazel's JSON. Bazel 7 writes each of its bytes as one
// Latin-1 character, and later versions write the text itself.
func fromLatin1(text string) string {
	var bytes []byte
	for _, r := range text {
		if r > 0xff {
			return text
		}
		bytes = append(bytes, byte(r))
	}
	if !utf8.Valid(bytes) {
		return text
	}
	return string(bytes)
}
