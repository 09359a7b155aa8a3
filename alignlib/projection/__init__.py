"""Carrying labels, character offsets and inline markup from sentences to their translations."""

from alignlib.projection.labels import project_labels
from alignlib.projection.markup import project_markup
from alignlib.projection.spans import Projection, Span, project

__all__ = ["Projection", "Span", "project", "project_labels", "project_markup"]
