package testgame

// Runner is predicted.
//
//net:channel prediction=reconcile
type Runner struct {
	X, Speed float32 `net:"step=0.01,min=-10000,max=10000"`
	Cooldown uint8
	// Steps is local, and must roll back with the rest.
	Steps int `net:"-"`
}

// Pose is interpolated.
//
//net:channel prediction=interpolate
type Pose struct {
	X     float32    `net:"step=0.001,min=-1000,max=1000"`
	Yaw   float32    `net:"angle=360,step=0.1"`
	Rot   [4]float32 `net:"quat"`
	Frame int32
	Zoom  float32 `net:"snap"`
}

// Token is moved by its owner, and interpolated by the others.
//
//net:channel ownership=owner prediction=interpolate
type Token struct {
	X float32 `net:"step=0.001,min=-1000,max=1000"`
}

// Drift is interpolated between rare changes.
//
//net:channel prediction=interpolate interval=250ms
type Drift struct {
	X float32 `net:"step=0.001,min=-1000,max=1000"`
}
