// Package blocks holds the GoMLX building blocks of recommender models: functions from nodes to nodes that work in
// any GoMLX program. Like GoMLX's own layers, they panic on a wrong shape while the graph is built.
//
// Shapes in comments use one vocabulary: B rows, L slots in a row, D the width of a vector, H heads, Q queries,
// K negatives, C candidates that share a history, F fields and k the width of one field.
package blocks
