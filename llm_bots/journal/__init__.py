"""The record of every call, from which a run resumes and replays."""
