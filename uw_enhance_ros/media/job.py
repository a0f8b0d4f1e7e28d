"""The released name of `convert.job.Job`."""

from uw_enhance_ros.convert.job import Job as Job
