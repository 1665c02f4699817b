package python

import "slices"

// The parameters of RFC 3492.
const (
	punyBase, punyMin, punyMax = 36, 1, 26
	punySkew, punyDamp         = 38, 700
)

// punycode encodes as Python's codec of that name does. The one Go library for it would bring
// golang.org/x/text into every user's build.
func punycode(text string) string {
	runes := []rune(text)
	var out []byte
	var extended []rune
	for _, r := range runes {
		if r < 0x80 {
			out = append(out, byte(r))
		} else {
			extended = append(extended, r)
		}
	}
	basic := len(out)
	if basic > 0 {
		out = append(out, '-')
	}
	slices.Sort(extended)
	current, delta, bias, handled := rune(0x80), 0, 72, basic
	for _, next := range slices.Compact(extended) {
		delta += int(next-current) * (handled + 1)
		for _, r := range runes {
			if r < next {
				delta++
			} else if r == next {
				out = appendPunyNumber(out, delta, bias)
				bias = adaptPunyBias(delta, handled+1, handled == basic)
				delta, handled = 0, handled+1
			}
		}
		delta, current = delta+1, next+1
	}
	return string(out)
}

func appendPunyNumber(out []byte, number, bias int) []byte {
	const digits = "abcdefghijklmnopqrstuvwxyz0123456789"
	for k := punyBase; ; k += punyBase {
		threshold := min(max(k-bias, punyMin), punyMax)
		if number < threshold {
			return append(out, digits[number])
		}
		out = append(out, digits[threshold+(number-threshold)%(punyBase-threshold)])
		number = (number - threshold) / (punyBase - threshold)
	}
}

func adaptPunyBias(delta, count int, isFirst bool) int {
	if isFirst {
		delta /= punyDamp
	} else {
		delta /= 2
	}
	delta += delta / count
	k := 0
	for ; delta > (punyBase-punyMin)*punyMax/2; k += punyBase {
		delta /= punyBase - punyMin
	}
	return k + (punyBase-punyMin+1)*delta/(delta+punySkew)
}
