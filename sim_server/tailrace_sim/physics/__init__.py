"""Rigid bodies, joints, contacts and characters. pymunk only mirrors the tables."""
