package examples

// Item is one thing in a chest.
type Item struct {
	Name  string
	Count uint16
}

// Chest holds any number of items, up to its len.
//
//net:channel
type Chest struct {
	Items []Item `net:"len=1000"`
}

// Asteroid drifts and spins, and seldom changes its course.
//
//net:channel prediction=interpolate
type Asteroid struct {
	Pos [3]float32 `net:"step=0.01,min=-500,max=500,smooth"`
	Rot [4]float32 `net:"quat,bits=11,smooth"`
}

// Place is where an entity is: on its parent if it has one, and otherwise in the world.
//
//net:channel prediction=interpolate relative
type Place struct {
	X, Y float32 `net:"step=0.01,min=-500,max=500"`
}
