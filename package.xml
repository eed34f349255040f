<?xml version="1.0"?>
<package format="3">
  <name>minimax_nav</name>
  <version>0.1.0</version>
  <description>Worst-case on-line learning that steers a UAV round zones it was not told about</description>
  <!-- The format requires an address. This one is reserved, and reaches nobody. -->
  <maintainer email="minimax_nav@example.com">The minimax_nav project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch_xml</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <!-- rosdep names this package for every Ubuntu, but only 22.04 is known to have it, and one
       missing package fails the whole install. Elsewhere pip gives numba: see docs/deployment.md. -->
  <exec_depend condition="$ROS_DISTRO == humble">python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <!-- nav2_msgs and tf2_ros_py are used if they are installed: see docs/ros.md. -->

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
