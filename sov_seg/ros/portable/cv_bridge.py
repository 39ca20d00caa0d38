"""`CvBridge`, for images that need no conversion."""

from typing import Any

import numpy as np
from sensor_msgs.msg import Image

from sov_seg.core.arrays import Array


class CvBridge:
    def cv2_to_imgmsg(self, pixels: Array, encoding: str, header: Any) -> Any:
        height, width = pixels.shape[:2]
        message = Image(
            header=header,
            height=height,
            width=width,
            encoding=encoding,
            step=pixels.nbytes // height,
        )
        message.data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
        return message
