package graphs

// pairKey names a pair of nodes in either order.
func pairKey(a, b int32) uint64 { return uint64(min(a, b))<<32 | uint64(max(a, b)) }

// mix hashes a value under a seed, with SplitMix64's finaliser.
func mix(seed, value uint64) uint64 {
	h := value + (seed+1)*0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}
