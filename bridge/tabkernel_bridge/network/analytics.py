"""The hosts of analytics services, whose requests are neither writes nor waited for."""

import re

_HOSTS = """
    google-analytics.com analytics.google.com googletagmanager.com doubleclick.net
    googlesyndication.com googleadservices.com connect.facebook.net segment.io cdn.segment.com
    api-js.mixpanel.com api2.amplitude.com hotjar.io clarity.ms ingest.sentry.io nr-data.net
    browser-intake-datadoghq.com rs.fullstory.com i.posthog.com bat.bing.com scorecardresearch.com
"""
# Python and JavaScript read this pattern alike.
ANALYTICS = re.compile(rf"(^| )\w+://([^/]*\.)?({'|'.join(map(re.escape, _HOSTS.split()))})/")
