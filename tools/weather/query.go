package weather

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A query is a name and the areas that the place must lie in.
type query struct {
	name    string
	areas   []string // countries, states or counties
	country string
}

func newQuery(in placeArgs) query {
	all := slices.Concat(parts(in.City), parts(in.Region))
	for i, area := range all[1:] { // "NY 10001" is NY, but a postcode alone still counts
		if digit := strings.IndexFunc(area, unicode.IsDigit); digit > 0 {
			if gap := strings.LastIndexByte(area[:digit], ' '); gap > 0 {
				all[1+i] = area[:gap]
			}
		}
	}
	return query{name: all[0], areas: all[1:], country: strings.TrimSpace(in.CountryCode)}
}

// parts splits a list at commas of either width.
func parts(s string) (kept []string) {
	for part := range strings.FieldsFuncSeq(norm.NFKC.String(s), func(r rune) bool { return r == ',' || r == '、' }) {
		if fold(part) != "" {
			kept = append(kept, strings.Join(strings.Fields(part), " "))
		}
	}
	return kept
}

func (q query) qualifiers() []string {
	if q.country == "" {
		return q.areas
	}
	return append(slices.Clip(q.areas), q.country)
}

func (q query) String() string {
	return strings.Join(append([]string{q.name}, q.qualifiers()...), ", ")
}

// readings returns q, then the ways to read a part of its name as an area:
// "White Plains NY", "Portland Oregon USA", "广东省深圳市", "日本东京".
func (q query) readings() []query {
	all := []query{q}
	add := func(name string, areas ...string) {
		all = append(all, query{name, slices.Concat(areas, q.areas), q.country})
	}
	words := strings.Fields(q.name)
	if scriptOf(q.name) != "zh" {
		for cut := len(words) - 1; cut >= max(1, len(words)-2); cut-- {
			add(strings.Join(words[:cut], " "), strings.Join(words[cut:], " "))
		}
		if cut := len(words) - 2; cut >= 1 {
			add(strings.Join(words[:cut], " "), words[cut:]...)
		}
		return all
	}
	// Chinese runs from the largest area to the smallest.
	marked := strings.NewReplacer("中国", "中国 ", "省", "省 ", "自治区", "自治区 ", "市", "市 ").Replace(q.name)
	if words = strings.Fields(marked); len(words) > 1 {
		add(words[len(words)-1], words[:len(words)-1]...)
	}
	for letters, cut := []rune(q.name), 2; cut <= 3 && cut+2 <= len(letters); cut++ {
		add(strings.TrimSpace(string(letters[cut:])), string(letters[:cut]))
	}
	return all
}

// filter keeps the places that meet every qualifier.
func (q query) filter(places []place) []place {
	keep := func(test func(place) bool) []place {
		return slices.DeleteFunc(slices.Clone(places), func(p place) bool {
			return !test(p) && (p.translation == nil || !test(*p.translation))
		})
	}
	if q.country != "" {
		places = keep(func(p place) bool { return p.inCountry(foldArea(q.country)) })
	}
	for _, area := range q.areas {
		area = foldArea(area)
		found := keep(func(p place) bool { return p.inCountry(area) || p.inState(area) })
		if len(found) == 0 { // only now, so that Washington is the state before it is a county
			found = keep(func(p place) bool {
				return opens(p.Admin1, area) || opens(p.Admin2, area) || opens(p.Country, area) || p.Country == "" && opens(p.Name, area)
			})
		}
		places = found
	}
	return places
}

// meansState reports whether the query is for a state rather than for p, its
// namesake. "California, US" is; "New York" and "Victoria, Canada" are not.
func (q query) meansState(p place) bool {
	country := stateCountry(q.name)
	if country == "" || p.Feature == "PPLC" || foldArea(p.Admin1) == fold(q.name) {
		return false
	}
	return !slices.ContainsFunc(q.qualifiers(), func(area string) bool {
		return p.CountryCode != country || !p.inCountry(foldArea(area))
	})
}

func (p place) inCountry(country string) bool {
	code := countryCode(country)
	return country == foldArea(p.Country) || code == p.CountryCode ||
		code == "CN" && (p.CountryCode == "HK" || p.CountryCode == "MO")
}

func (p place) inState(state string) bool {
	return state == foldArea(p.Admin1) || p.Admin1 != "" && fold(stateName(p.CountryCode, state)) == fold(p.Admin1)
}

// opens reports whether name begins with the whole words of area, as
// "Île-de-France Region" does. Chinese has no spaces to mark them.
func opens(name, area string) bool {
	rest, ok := strings.CutPrefix(foldArea(name), area)
	return ok && (rest == "" || rest[0] == ' ' || scriptOf(area) == "zh")
}

// fold drops what differs between spellings of a name: case, accents, punctuation.
func fold(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r) || strings.ContainsRune(".'’", r):
			return -1
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFD.String(s))
	return strings.Join(strings.Fields(s), " ")
}

// foldArea also drops a last word that says what kind of area it is.
func foldArea(s string) string {
	s = strings.TrimPrefix(fold(s), "the ")
	for _, kind := range []string{
		" province", " state", " county", " prefecture", " municipality", " autonomous region", " region",
		"省", "市", "壮族自治区", "回族自治区", "维吾尔自治区", "自治区", "特别行政区", "区", "县",
	} {
		if bare, ok := strings.CutSuffix(s, kind); ok && bare != "" {
			return bare
		}
	}
	return s
}

// scriptOf returns the geocoder's language for a name, which decides what it finds.
func scriptOf(name string) string {
	has := func(scripts ...*unicode.RangeTable) bool {
		return strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, scripts...) })
	}
	switch {
	case has(unicode.Hiragana, unicode.Katakana):
		return "ja"
	case has(unicode.Han):
		return "zh"
	case has(unicode.Hangul):
		return "ko"
	case has(unicode.Cyrillic):
		return "ru"
	}
	return "en"
}

// spellings returns the names to look up. The geocoder stores a Chinese name
// with its suffix or without, and finds only the one that it stores.
func spellings(name string) []string {
	if scriptOf(name) != "zh" {
		return []string{name}
	}
	if bare := strings.TrimRight(strings.TrimSuffix(name, "特别行政区"), "市区县"); bare != name && len([]rune(bare)) > 1 {
		return []string{name, bare}
	}
	return []string{name, name + "市"}
}
