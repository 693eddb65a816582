"""Hearing and undoing the joins of an edit."""

from fastapi import APIRouter

router = APIRouter()
