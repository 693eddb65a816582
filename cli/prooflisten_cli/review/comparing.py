"""Two batches or voices side by side."""

from fastapi import APIRouter

router = APIRouter()
