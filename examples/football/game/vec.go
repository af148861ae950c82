package game

import "math"

// Vec is a place or a velocity on the pitch.
type Vec struct{ X, Y float64 }

func (v Vec) plus(u Vec) Vec      { return Vec{v.X + u.X, v.Y + u.Y} }
func (v Vec) minus(u Vec) Vec     { return Vec{v.X - u.X, v.Y - u.Y} }
func (v Vec) times(k float64) Vec { return Vec{v.X * k, v.Y * k} }
func (v Vec) dot(u Vec) float64   { return v.X*u.X + v.Y*u.Y }
func (v Vec) length() float64     { return math.Sqrt(v.dot(v)) }

// across returns the vector turned by a quarter of a turn, from the X axis towards the Y axis.
func (v Vec) across() Vec { return Vec{-v.Y, v.X} }

// unit returns the vector's direction. The zero vector stays zero.
func (v Vec) unit() Vec { return v.times(1 / max(v.length(), 1e-9)) }

func (b *Body) position() Vec { return Vec{float64(b.X), float64(b.Y)} }
func (b *Body) velocity() Vec { return Vec{float64(b.VX), float64(b.VY)} }

// heading returns the direction in which the body points.
func (b *Body) heading() Vec {
	sin, cos := math.Sincos(float64(b.Angle))
	return Vec{cos, sin}
}

// clamp returns the number from -limit to limit that is nearest to x.
func clamp(x, limit float64) float64 { return min(max(x, -limit), limit) }
