package weather

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goagent/go-agent/internal/text"
)

// A place is a row of the geocoder, which leaves out any field that is empty.
type place struct {
	ID          int      `json:"id"`
	Name        string   `json:"name"`
	Latitude    float64  `json:"latitude"`
	Longitude   float64  `json:"longitude"`
	Feature     string   `json:"feature_code"`
	CountryCode string   `json:"country_code"`
	Country     string   `json:"country"`
	Admin1      string   `json:"admin1"`
	Admin2      string   `json:"admin2"`
	Timezone    string   `json:"timezone"`
	Population  int      `json:"population"`
	Postcodes   []string `json:"postcodes"`

	translation *place // the same row in a qualifier's language
	runnerUp    *place // a sizeable namesake
}

// title names the place with no empty or repeated part.
func (p place) title() string {
	names := slices.DeleteFunc([]string{p.Name, p.Admin1, cmp.Or(p.Country, p.CountryCode)}, func(s string) bool { return s == "" })
	names = slices.CompactFunc(names, func(a, b string) bool { return foldArea(a) == foldArea(b) })
	return cmp.Or(text.Line(strings.Join(names, ", "), 200), p.coordinates())
}

func (p place) coordinates() string { return fmt.Sprintf("%.2f, %.2f", p.Latitude, p.Longitude) }

func (p place) String() string {
	if p.Name == "" {
		return "Coordinates " + p.coordinates()
	}
	return p.title() + " (" + p.coordinates() + ")"
}

// near reports whether two points are within 25 km, and so share their weather.
func (p place) near(q place) bool {
	const kmPerDegree = 111.2
	north := p.Latitude - q.Latitude
	east := math.Remainder(p.Longitude-q.Longitude, 360) * math.Cos(p.Latitude*math.Pi/180)
	return math.Hypot(north, east)*kmPerDegree <= 25
}

// rank orders places by standing, from a capital down to what is no settlement.
func (p place) rank() int {
	if i := slices.Index([]string{"PPLC", "PPLA", "PPLA2", "PPLA3", "PPLA4"}, p.Feature); i >= 0 {
		return i
	}
	if p.isSettlement() {
		return 5
	}
	return 6
}

func (p place) isSettlement() bool { return strings.HasPrefix(p.Feature, "PPL") }
func (p place) isSeat() bool       { return p.rank() < 5 }
func (p place) isVillage() bool    { return p.isSettlement() && !p.isSeat() && p.Population < 1000 }

// isVast reports whether one point cannot stand for the place's weather.
func (p place) isVast() bool {
	return p.Population >= 1_000_000 && (strings.HasPrefix(p.Feature, "PCL") || p.Feature == "CONT" || p.Feature == "ADM1")
}

// isCalled is true of Frankfurt am Main for Frankfurt, but not of Bathinda for Bath.
func (p place) isCalled(name string) bool {
	rest, ok := strings.CutPrefix(fold(p.Name), fold(name))
	return ok && (rest == "" || rest[0] == ' ' || strings.HasSuffix(rest, "市")) || slices.Contains(p.Postcodes, name)
}

// distinct returns one place for each spot, the largest first. A town stands for
// the airport, district or city state around it.
func distinct(places []place) []place {
	bySize := func(a, b place) int {
		return cmp.Or(cmp.Compare(b.Population, a.Population), cmp.Compare(a.rank(), b.rank()))
	}
	var kept []place
	for _, p := range slices.SortedStableFunc(slices.Values(places), bySize) {
		switch i := slices.IndexFunc(kept, p.near); {
		case i < 0:
			kept = append(kept, p)
		case !kept[i].isSettlement() && p.isSettlement() && (p.isSeat() || !kept[i].isVast()):
			p.Population = kept[i].Population
			kept[i] = p
		}
	}
	return kept
}

// list writes the first few places, one to a line.
func list(places []place) string {
	var b strings.Builder
	for _, p := range places[:min(5, len(places))] {
		b.WriteString("\n- " + p.String())
		if p.Population > 0 {
			fmt.Fprintf(&b, ", population %d", p.Population)
		}
	}
	return b.String()
}
