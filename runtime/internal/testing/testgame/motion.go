package testgame

// Runner is a channel that clients predict.
//
//net:channel prediction=reconcile
type Runner struct {
	X, Speed float32 `net:"step=0.01,min=-10000,max=10000"`
	Cooldown uint8
	// Steps counts the ticks that were simulated. It is not replicated, but a rollback must still restore it.
	Steps int `net:"-"`
}

// Pose is an interpolated channel with one field for each way to interpolate.
//
//net:channel prediction=interpolate
type Pose struct {
	X     float32    `net:"step=0.001,min=-1000,max=1000"`
	Yaw   float32    `net:"angle=360,step=0.1"`
	Rot   [4]float32 `net:"quat"`
	Frame int32
	Zoom  float32 `net:"snap"`
}

// Token is a channel that its owner writes and that other clients interpolate.
//
//net:channel ownership=owner prediction=interpolate
type Token struct {
	X float32 `net:"step=0.001,min=-1000,max=1000"`
}

// Drift is an interpolated channel that is sent at most four times a second.
//
//net:channel prediction=interpolate interval=250ms
type Drift struct {
	X float32 `net:"step=0.001,min=-1000,max=1000"`
}
