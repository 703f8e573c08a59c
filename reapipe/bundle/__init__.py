"""A served environment as a folder that the agentenv framework runs."""

from reapipe.bundle.files import bundle_files
from reapipe.bundle.folder import check_destination, write_bundle
from reapipe.bundle.plan import Plan, verifier_plan

__all__ = ["Plan", "bundle_files", "check_destination", "verifier_plan", "write_bundle"]
