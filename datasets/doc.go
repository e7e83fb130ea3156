// Package datasets turns files, published data sets and a simulated shop into one
// kind of event log, and splits that log for training and testing.
//
// A [Source] only describes the data. [Source.Load] reads it once and keeps the
// resulting [Log] in the store, under a key made of the data's content, the
// settings and the reader's code.
package datasets
