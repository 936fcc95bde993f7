"""The paper's question asked of the trials: do they need two capacities, or one?"""
