"""The report's main paths in Firefox. Selenium drives it, as Playwright needs its own build."""

import os
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from siyaq.models.curation import read_curation

TIMEOUT_SECONDS = 60
OFFLINE_PREFERENCES = {
    "browser.download.folderList": 2,  # the directory of `browser.download.dir`
    "browser.region.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
}


@pytest.fixture
def firefox(tmp_path):
    """Yield a browser that saves its downloads in `tmp_path`."""
    binary = os.environ.get("FIREFOX") or shutil.which("firefox")
    geckodriver = os.environ.get("GECKODRIVER") or shutil.which("geckodriver")
    if not (binary and geckodriver):
        pytest.skip("needs firefox and geckodriver on PATH, or FIREFOX and GECKODRIVER")
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("--headless")
    for name, value in (OFFLINE_PREFERENCES | {"browser.download.dir": str(tmp_path)}).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        yield driver


def test_study_is_read_curated_and_saved_in_firefox(firefox, run, report, tmp_path):
    wait = WebDriverWait(firefox, TIMEOUT_SECONDS, poll_frequency=0.1)

    def find_element(selector):
        wait.until(lambda _: firefox.find_element(By.CSS_SELECTOR, "main[aria-busy=false]"))
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def download_file(selector, pattern):
        find_element(selector).click()
        return wait.until(lambda _: [p for p in tmp_path.glob(pattern) if p.stat().st_size])[0]

    firefox.get(report.as_uri())
    for view in ("trends", "compare", "effects", "names", "trust", "methods", "topics"):
        find_element(f"#tab-{view}").click()
        assert find_element("main h2").text

    Select(find_element("#filter-language")).select_by_value("en")
    find_element("#topic-0").click()
    find_element(".statistics a").click()
    expected = run.read_posts().query("topic == 0 and language == 'en'")
    table = pd.read_csv(download_file("#posts button[aria-label$=CSV]", "*.csv"))
    assert sorted(table.id) == sorted(expected.id)

    find_element("#clear-filter").click()
    find_element("#search").send_keys("Tunisia", Keys.ENTER)
    find_element(".passage:has([lang=ar]) .open-post").click()
    assert find_element("dialog mark").text == "تونس"
    find_element("dialog button").send_keys(Keys.ESCAPE)
    wait.until(lambda _: not find_element("dialog").is_displayed())

    find_element("#tab-curation").click()
    find_element("#name-0").send_keys("Weather")
    find_element("#drop-2").click()
    firefox.refresh()
    curation = read_curation(download_file("#save-curation", "curation.yaml"))
    assert (curation.names[0], curation.drop) == ("Weather", [2])

    find_element("#tab-trends").click()
    chart = ElementTree.parse(download_file("#trend button[aria-label$=SVG]", "*.svg"))
    assert "2 edits in the page" in " ".join(chart.getroot().itertext())
    image = download_file("#trend button[aria-label$=PNG]", "*.png")
    assert image.read_bytes().startswith(b"\x89PNG")
