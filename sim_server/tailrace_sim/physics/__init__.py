"""Rigid bodies, joints, contacts and characters. The tables hold the state, and pymunk mirrors it."""
