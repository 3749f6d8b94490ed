"""Install the tests' large downloads now, so that they overlap other work. The tests would do it on first use."""

import sys
from concurrent.futures import ThreadPoolExecutor

from scripts import gitea_server, installs, model_servers

if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(installs.chromium),
            pool.submit(installs.git_lfs),
            pool.submit(installs.shellcheck),
            pool.submit(installs.hadolint),
            pool.submit(model_servers.ollama_program),
            pool.submit(model_servers.model_store, "135M"),
        ]
        if sys.platform == "linux":
            jobs.append(pool.submit(gitea_server.gitea_program))
            jobs += [pool.submit(installs.git, "oldest"), pool.submit(installs.git, "newest")]
    for job in jobs:
        job.result()
