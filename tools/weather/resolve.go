package weather

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// resolve finds the one place that the arguments mean. A name beats coordinates,
// which models make up; they only settle a choice between namesakes.
func (s *service) resolve(ctx context.Context, in placeArgs) (place, error) {
	var point place
	if in.hasCoordinates() {
		point = place{Latitude: *in.Latitude, Longitude: *in.Longitude}
	}
	if len(parts(in.City)) == 0 {
		return point, nil
	}
	asked := newQuery(in)
	var elsewhere []place
	for _, q := range asked.readings() {
		namesakes, err := s.namesakes(ctx, q.name)
		if err != nil {
			return place{}, err
		}
		if len(namesakes) == 0 {
			continue
		}
		found, err := s.narrow(ctx, q, namesakes)
		if err != nil {
			return place{}, err
		}
		if len(found) == 0 {
			if elsewhere == nil {
				elsewhere = distinct(namesakes)
			}
			continue
		}
		p, err := choose(q, found)
		if i := slices.IndexFunc(found, point.near); err != nil && in.hasCoordinates() && i >= 0 {
			return found[i], nil
		}
		return p, err
	}
	if len(elsewhere) > 0 {
		return place{}, fmt.Errorf("%q was not found. The name exists elsewhere; use one of these only if the user meant it:%s", asked, list(elsewhere))
	}
	return place{}, fmt.Errorf("%q was not found. Try its current English or local spelling, a larger town nearby, or coordinates alone", asked)
}

// namesakes returns the places that go by a name, wherever they are.
func (s *service) namesakes(ctx context.Context, name string) ([]place, error) {
	var all []place
	for _, spelling := range spellings(name) {
		rows, err := s.search(ctx, spelling, "")
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	english := englishName(name)
	if english == "" || slices.ContainsFunc(all, func(p place) bool { return p.Population >= 1_000_000 }) {
		return all, nil
	}
	rows, err := s.search(ctx, english, "")
	return append(all, rows...), err
}

// search asks the geocoder, and drops rows whose names merely begin alike.
func (s *service) search(ctx context.Context, name, qualifier string) ([]place, error) {
	query := url.Values{"name": {name}, "count": {"100"}, "language": {scriptOf(name)}}
	if qualifier != "" {
		query.Set("name", name+", "+qualifier)
	}
	var reply struct{ Results []place }
	if err := s.get(ctx, "search", query, &reply); err != nil || len(reply.Results) == 0 {
		return nil, err
	}
	// The best row may have matched by another of its names, as Mumbai does for Bombay.
	best := reply.Results[0]
	rows := slices.DeleteFunc(reply.Results, func(p place) bool { return !p.isCalled(name) })
	if !best.isCalled(name) && (len(rows) == 0 || best.Population >= sizeable) {
		rows = append(rows, best)
	}
	return rows, nil
}

// narrow returns the distinct places that meet every qualifier.
func (s *service) narrow(ctx context.Context, q query, places []place) ([]place, error) {
	found := q.filter(places)
	if len(found) == 0 {
		found = q.filter(s.translated(ctx, q, distinct(places)))
	}
	if len(found) == 0 { // a small place may lie beyond the first hundred rows
		rows, err := s.search(ctx, q.name, q.qualifiers()[0])
		if err != nil {
			return nil, err
		}
		found = q.filter(rows)
	}
	return distinct(found), nil
}

// translated returns the largest places with their areas also in the script of a
// qualifier, for a query such as "北京, China". What cannot be had is left out.
func (s *service) translated(ctx context.Context, q query, places []place) (both []place) {
	for _, p := range places[:min(3, len(places))] {
		i := slices.IndexFunc(q.qualifiers(), func(area string) bool { return len(area) > 2 && scriptOf(area) != scriptOf(p.Country) })
		if i < 0 {
			continue
		}
		p.translation = new(place)
		if s.get(ctx, "get", url.Values{"id": {strconv.Itoa(p.ID)}, "language": {scriptOf(q.qualifiers()[i])}}, p.translation) == nil {
			both = append(both, p)
		}
	}
	return both
}

// sizeable is the population of a place that someone far away may well mean.
const sizeable = 100_000

// choose takes the first of the places if there is little doubt about it.
func choose(q query, places []place) (place, error) {
	if i := slices.IndexFunc(places, place.isSettlement); i > 0 && places[i].Population >= sizeable && foldArea(places[i].Admin1) == foldArea(places[0].Name) {
		places = places[i:] // New York is the city, not the state around it
	}
	top, bare := places[0], len(q.qualifiers()) == 0
	switch {
	case top.isVast(), q.meansState(top):
		return place{}, fmt.Errorf("%q is a large area. Ask the user which city in it they mean, or whether it is one of these:%s", q, list(places))
	case bare && !slices.ContainsFunc(places, func(p place) bool { return !p.isVillage() }):
		return place{}, fmt.Errorf("%q matches only villages. For a city, try its English name. Otherwise ask the user which they mean, and give its region:%s", q, list(places))
	case len(places) == 1:
		return top, nil
	}
	next := places[1]
	dominant := top.Population > 0 && top.Population >= 5*next.Population
	onlySeat := top.Population == 0 && top.isSeat() && !next.isSeat()
	postcode := strings.ContainsAny(q.name, "0123456789") && top.CountryCode != next.CountryCode
	if postcode || !dominant && !onlySeat {
		return place{}, fmt.Errorf("%q could be several places. Ask the user which one they mean, then give its region:%s", q, list(places))
	}
	if next.Population >= sizeable {
		top.runnerUp = &next
	}
	return top, nil
}
