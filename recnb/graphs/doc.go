// Package graphs builds the graphs that click models read: TGIN's triangles and DG-ENN's attribute and collaborative
// graphs. It is plain Go.
//
// Users, items and attribute values are counted from 1. Every table that is indexed by them has a row 0 for padding,
// which has no edges. Clicks enter only through a [Past], which leaves out the labels.
//
// Work is shared among all cores, and no result depends on their number. Results are structs of flat slices that
// encoding/gob can store.
package graphs
