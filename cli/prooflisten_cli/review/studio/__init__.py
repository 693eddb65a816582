"""The studio: every book, a new one, and each book's way from upload to masters. None of this is part of the API."""

from fastapi import APIRouter

from prooflisten_cli.review.studio import downloads, orders, screens, uploads

router = APIRouter(include_in_schema=False)
for part in (screens, uploads, orders, downloads):
    router.include_router(part.router)
