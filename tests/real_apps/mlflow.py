"""MLflow's tracking server, with an experiment of forty runs."""

import contextlib
import random

from tests.real_apps import packages, samples
from tests.real_apps.instance import App
from tests.real_apps.tasks import Batch, Tasks, names, one, same

API = "/api/2.0/mlflow"
RUNS = [each.lower().replace(" ", "-") for each in samples.products(40)]
FAILED = RUNS[5::12]
REPORT = b"class,precision\nstays,0.91\nleaves,0.78\n"


RELEASE = "3.18.2"


def install():
    return packages.pypi(f"mlflow-{RELEASE}", f"mlflow=={RELEASE}")


def seed(app):
    dice = random.Random(1)
    app.experiment = app.api("POST", f"{API}/experiments/create", {"name": "churn"})[
        "experiment_id"
    ]
    app.runs = {}
    for index, (name, score) in enumerate(zip(RUNS, dice.sample(range(600, 950), 40), strict=True)):
        began = 1_740_000_000_000 + index * 3_600_000
        new = dict(experiment_id=app.experiment, run_name=name, start_time=began)
        run = app.runs[name] = app.api("POST", f"{API}/runs/create", new)["run"]["info"]["run_id"]
        params = {"optimizer": ["adam", "sgd"][index % 2], "depth": str(dice.randint(2, 9))}
        logged = dict(
            params=[dict(key=key, value=value) for key, value in params.items()],
            metrics=[dict(key="accuracy", value=score / 1000, timestamp=began, step=0)],
        )
        app.api("POST", f"{API}/runs/log-batch", logged | {"run_id": run})
        status = "FAILED" if name in FAILED else "FINISHED"
        app.api(
            "POST", f"{API}/runs/update", dict(run_id=run, status=status, end_time=began + 90_000)
        )
    app.write(
        f"artifacts/{app.experiment}/{app.runs[RUNS[30]]}/artifacts/reports/classes.csv", REPORT
    )


@contextlib.contextmanager
def start(folder, workspace):
    app = App(folder, workspace, database=folder / "mlflow.db")
    app.env |= {
        "PATH": f"{install()}/bin:{app.env['PATH']}",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_MODEL_CATALOG_URI": "",  # It would be fetched from the internet.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # Many idle processes.
    }
    flags = f"--host 127.0.0.1 --port {app.port} --workers 1 --backend-store-uri sqlite:///{app.database} --artifacts-destination {folder}/artifacts"
    with app.serving("mlflow", "server", *flags.split()):
        seed(app)
        yield app


tasks = Tasks()


@tasks.add("Create an experiment called pricing.")
def create_experiment(app, answer):
    query = "select lifecycle_stage from experiments where name = 'pricing'"
    same(app.column(query), ["active"], "Experiments called pricing")


@tasks.add(
    f"In the experiment churn, rename the run {RUNS[2]} to baseline, and give it the tag reviewed with the value yes."
)
def rename_and_tag(app, answer):
    run = app.runs[RUNS[2]]
    same(app.column("select name from runs where run_uuid = ?", run), ["baseline"], "The name")
    tags = dict(app.sql("select key, value from tags where run_uuid = ?", run))
    same(tags.get("reviewed"), "yes", "The tag")


@tasks.add("Delete the runs of the experiment churn that failed, and no others.")
def delete_failed(app, answer):
    deleted = app.column("select name from runs where lifecycle_stage = 'deleted'")
    same(sorted(deleted), sorted(FAILED), "Deleted runs")


@tasks.add(
    f"Download classes.csv from the artifacts of the run {RUNS[30]} in the experiment churn."
)
def download_artifact(app, answer):
    assert REPORT in app.downloads("classes*"), "The file differs from the artifact."


@tasks.add(
    "In the experiment churn, which finished run with the optimizer sgd has the best accuracy?"
)
def best_run(app, answer):
    query = """select name from runs join params p using (run_uuid) join metrics m using (run_uuid)
        where p.value = 'sgd' and status = 'FINISHED' order by m.value desc limit 1"""
    names(answer, [one(app.column(query), "Runs")], RUNS)


batch = Batch(
    row=lambda n, name, note: dict(name=f"{name} {n}", location=note and f"s3://models/team{n}"),
    rejected=[({"name": "churn"}, "already exists"), ({"name": "long" * 130}, "exceeds")],
    saved=lambda app: [
        dict(name=name, location=location * location.startswith("s3"))
        for name, location in app.sql("select name, artifact_location from experiments")
    ],
)
