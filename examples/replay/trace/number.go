package trace

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// decimal matches a plain decimal number. ParseFloat alone would also accept "1_0", "0x1p2", "Inf" and "NaN".
var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// parseNumber parses a decimal number between -limit and limit.
func parseNumber(field string, limit float64) (float64, error) {
	if !decimal.MatchString(field) {
		return 0, errors.New("not a number; write it with a decimal point, such as -1.25")
	}
	v, err := strconv.ParseFloat(field, 64)
	if err != nil || math.Abs(v) > limit {
		return 0, fmt.Errorf("beyond ±%g", limit)
	}
	return v, nil
}

// parseWhole parses a whole number.
func parseWhole(field string) (int64, error) {
	if v, err := strconv.ParseInt(field, 10, 64); err == nil {
		return v, nil
	}
	// Spreadsheets write 3 as 3.0.
	if v, err := parseNumber(field, 1<<53); err == nil && v == math.Trunc(v) {
		return int64(v), nil
	}
	return 0, errors.New("not a whole number of 64 bits")
}
