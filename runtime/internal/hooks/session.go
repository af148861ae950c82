package hooks

import "github.com/netgen-go/netgen/runtime/internal/persist"

// This file holds what package session needs.

// DoorState returns what [World.SetDoorState] stored, perhaps before the world was saved and restored.
func (w World) DoorState() []byte { return w.core.DoorState }

// SetDoorState stores the data by which a server's Door recognises returning players. A saved world keeps that data,
// and no client is sent it.
func (w World) SetDoorState(state []byte) { w.core.DoorState = state }

// HideFilteredWhile hides every filtered channel from every player, whenever hidden returns true.
// It applies to the ShowIf rules that have been set so far.
func (w World) HideFilteredWhile(hidden func() bool) { w.core.Visibility.HideFilteredWhile(hidden) }

// SaveInOldestFormat converts what Server.Save returned, for a machine whose build may be older.
func SaveInOldestFormat(saved []byte) []byte { return persist.InOldestFormat(saved) }
