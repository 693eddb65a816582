"""Choosing among the readings of a passage."""

from fastapi import APIRouter

router = APIRouter()
