"""Who reads which chapter."""

from fastapi import APIRouter

router = APIRouter()
