"""Ant simulations: agglomeration and pick-and-drop sorting."""
