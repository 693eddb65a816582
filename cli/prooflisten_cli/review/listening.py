"""Listening through a chapter."""

from fastapi import APIRouter

router = APIRouter()
