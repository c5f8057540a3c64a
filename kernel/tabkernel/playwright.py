"""What a program imports in place of `playwright.sync_api`, for `Session.page`."""

from tabkernel_sandbox.playwright.assertions import expect
from tabkernel_sandbox.playwright.link import Error, TimeoutError
from tabkernel_sandbox.playwright.locator import Locator
from tabkernel_sandbox.playwright.page import Page

__all__ = ["Error", "Locator", "Page", "TimeoutError", "expect"]
