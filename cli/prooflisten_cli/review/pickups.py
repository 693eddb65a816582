"""Pickups, and what came back."""

from fastapi import APIRouter

router = APIRouter()
