"""The studio."""

from fastapi import APIRouter

router = APIRouter()
