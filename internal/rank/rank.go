// Package rank is keyword search over short documents, scored by BM25F.
package rank

import (
	"cmp"
	"math"
	"slices"
)

// The usual constants of BM25: how soon a repeated term stops counting, and how
// much a long field is marked down.
const k1, b = 1.2, 0.75

// A Document is text in three fields, from the most telling to the least.
type Document struct{ Title, Body, Details string }

const fields = 3

var weights = [fields]float64{2, 1, 0.25}

// An Index answers queries. It is safe for concurrent use.
type Index struct {
	size     int
	postings map[string][]posting
}

// A posting is what a term adds to the score of a document.
type posting struct {
	document int32
	score    float32
}

// New indexes the documents.
func New(documents []Document) *Index {
	known := lexicon{}
	terms := make([][fields][]string, len(documents))
	var total [fields]int
	for i, d := range documents {
		for f, field := range [fields]string{d.Title, d.Body, d.Details} {
			terms[i][f] = known.terms(field)
			total[f] += len(terms[i][f])
		}
	}

	x := &Index{size: len(documents), postings: map[string][]posting{}}
	frequency := map[string]float64{}
	for i, document := range terms {
		clear(frequency)
		for f, field := range document {
			relativeLength := float64(len(field)*x.size) / float64(max(1, total[f]))
			for _, term := range field {
				frequency[term] += weights[f] / (1 - b + b*relativeLength)
			}
		}
		for term, n := range frequency {
			x.postings[term] = append(x.postings[term], posting{int32(i), float32(n / (k1 + n))})
		}
	}
	return x
}

// Search returns the positions of up to n documents that share a term with the
// query, best first. Of two equal ones, the earlier wins.
func (x *Index) Search(query string, n int) []int {
	terms := lexicon{}.terms(query)
	slices.Sort(terms)
	scores := make([]float32, x.size)
	for _, term := range slices.Compact(terms) {
		postings := x.postings[term]
		rarity := float32(math.Log(1 + (float64(x.size-len(postings))+0.5)/(float64(len(postings))+0.5)))
		for _, p := range postings {
			scores[p.document] += rarity * p.score
		}
	}

	var best []int
	order := func(i, j int) int { return cmp.Or(cmp.Compare(scores[j], scores[i]), i-j) }
	for i, score := range scores {
		if score == 0 {
			continue
		}
		if at, _ := slices.BinarySearchFunc(best, i, order); at < n {
			best = slices.Insert(best[:min(len(best), n-1)], at, i)
		}
	}
	return best
}
