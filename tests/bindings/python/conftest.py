import os
import tempfile

# Only the nodes that a test names can be reached, and the user's own home folder is left alone.
os.environ["CKB_SPHINCS_ENDPOINTS"] = ""
os.environ["CKB_SPHINCS_HOME"] = tempfile.mkdtemp()
