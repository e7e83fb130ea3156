package parquet

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// speller writes a value as a CSV file would hold it.
type speller func(parquet.Value) string

const daySeconds = 24 * 60 * 60

func spellerOf(t parquet.Type) speller {
	var meaning format.LogicalTypeValue
	if logical := t.LogicalType(); logical != nil {
		meaning = logical.Value
	}
	switch meaning := meaning.(type) {
	case *format.TimestampType:
		return func(v parquet.Value) string { return moment(v, meaning.Unit).Format(time.RFC3339Nano) }
	case *format.TimeType:
		return func(v parquet.Value) string { return moment(v, meaning.Unit).Format("15:04:05.999999999") }
	case *format.DateType:
		return func(v parquet.Value) string { return time.Unix(whole(v)*daySeconds, 0).UTC().Format(time.DateOnly) }
	case *format.DecimalType:
		return func(v parquet.Value) string { return spellDecimal(v, int(meaning.Scale)) }
	case *format.UUIDType:
		return spellUUID
	case *format.IntType:
		if !meaning.IsSigned {
			return spellUnsigned
		}
	}
	return spellPlain
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func moment(v parquet.Value, unit format.TimeUnit) time.Time {
	tick := unit.Value.Duration()
	perSecond := int64(time.Second / tick)
	return time.Unix(whole(v)/perSecond, whole(v)%perSecond*int64(tick)).UTC()
}

func spellUnsigned(v parquet.Value) string {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10)
	}
	return strconv.FormatUint(v.Uint64(), 10)
}

func spellUUID(v parquet.Value) string {
	digits := hex.EncodeToString(v.ByteArray())
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}

func spellDecimal(v parquet.Value, scale int) string {
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(whole(v))
	} else if bytes := v.ByteArray(); len(bytes) > 0 { // big-endian two's complement
		unscaled.SetBytes(bytes)
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(int64(bytes[0]>>7)), uint(8*len(bytes))))
	}
	return new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

func spellPlain(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Float:
		return spellFloat(float64(v.Float()), 32, 1<<24)
	case parquet.Double:
		return spellFloat(v.Double(), 64, 1<<53)
	case parquet.Int96: // Spark's and Hive's times: nanoseconds of the day, then the Julian day
		const unixEpochDay = 2440588
		words := v.Int96()
		return time.Unix((int64(words[2])-unixEpochDay)*daySeconds, int64(words[1])<<32|int64(words[0])).UTC().Format(time.RFC3339Nano)
	}
	return v.String()
}

// spellFloat gives an exponent to a number too large to be exact, so that it is refused as an id or a time.
func spellFloat(x float64, bits int, exactBelow float64) string {
	switch {
	case math.IsNaN(x): // a data frame's missing value
		return ""
	case math.Abs(x) >= exactBelow:
		return strconv.FormatFloat(x, 'E', -1, bits)
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}
