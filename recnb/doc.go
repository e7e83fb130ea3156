// Package recnb is what a notebook calls: tasks, training, studies and showing results.
//
//	task := recnb.NextItem(datasets.File("clicks.csv"))
//	run := recnb.Train(task, models.NewSASRec())
//	recnb.Show(run)
//
// Tasks, runs and studies are lazy, immutable recipes. Asking for a result computes the missing steps only, and
// keeps them in a store on disk under a key made from everything that can change them.
package recnb
