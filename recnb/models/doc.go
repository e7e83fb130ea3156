// Package models holds one file per paper, each assembled from blocks.
package models
