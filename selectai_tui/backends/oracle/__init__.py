"""Conversations kept by Oracle Select AI, reached through python-oracledb in thin mode."""
