// Package prefault has another core map the first of the heap while libraries
// initialise, which would otherwise stop for each new page. Import it for that
// effect, from a command only. It shortens a cold start on Linux, and
// does nothing elsewhere.
package prefault
