<?xml version="1.0"?>
<!-- The navigator alone, for a vehicle. -->
<launch>
  <arg name="mission" description="The mission file"/>
  <arg name="namespace" default="/" description="The vehicle's namespace"/>
  <arg name="params" default="$(find-pkg-share minimax_nav)/config/navigator.params.yaml"
       description="A parameter file. Its values win over the arguments"/>
  <arg name="memory" default="" description="The memory file, a folder for it, or none"/>
  <arg name="record" default="" description="An .mcap file or a folder, to record in for replay"/>
  <arg name="reading" default="" description="The sensor as TOPIC.field, in place of penalty_topic"/>
  <arg name="engaged" default="" description="false starts in shadow, until `engaged` says true"/>
  <arg name="share" default="" description="true exchanges sensed zones with other vehicles"/>
  <arg name="frame" default="" description="The poses' true frame, if their label is wrong"/>
  <arg name="use_sim_time" default="false" description="Stamp outputs by the simulator's clock"/>
  <arg name="pose_topic" default="pose" description="PoseStamped in"/>
  <arg name="odometry_topic" default="odometry" description="Odometry in, in place of poses"/>
  <arg name="pose_with_covariance_topic" default="pose_with_covariance"
       description="PoseWithCovarianceStamped in, in place of poses"/>
  <arg name="navsat_topic" default="navsat" description="NavSatFix in, in place of poses"/>
  <arg name="penalty_topic" default="penalty" description="Vector3Stamped in"/>
  <arg name="cmd_vel_topic" default="cmd_vel" description="TwistStamped out"/>
  <arg name="clock_topic" default="/clock" description="The simulator's clock"/>
  <arg name="rviz" default="false" description="Also start RViz"/>

  <!-- With a name here, these values would outrank those under /** in the parameter file. -->
  <node pkg="minimax_nav" exec="navigator" namespace="$(var namespace)" output="screen">
    <env name="MINIMAX_NAV_END_WITH_PARENT" value="1"/>
    <param name="mission" value="$(var mission)" type="str"/>
    <param name="memory" value="$(var memory)" type="str"/>
    <param name="record" value="$(var record)" type="str"/>
    <param name="reading" value="$(var reading)" type="str"/>
    <param name="engaged" value="$(var engaged)" type="str"/>
    <param name="share" value="$(var share)" type="str"/>
    <param name="frame" value="$(var frame)" type="str"/>
    <param name="use_sim_time" value="$(var use_sim_time)" type="bool"/>
    <param from="$(var params)"/>
    <remap from="pose" to="$(var pose_topic)"/>
    <remap from="odometry" to="$(var odometry_topic)"/>
    <remap from="pose_with_covariance" to="$(var pose_with_covariance_topic)"/>
    <remap from="navsat" to="$(var navsat_topic)"/>
    <remap from="penalty" to="$(var penalty_topic)"/>
    <remap from="cmd_vel" to="$(var cmd_vel_topic)"/>
    <remap from="/clock" to="$(var clock_topic)"/>
  </node>

  <group if="$(var rviz)">
    <node pkg="rviz2" exec="rviz2" name="rviz" namespace="$(var namespace)"
          args="-d $(find-pkg-share minimax_nav)/config/minimax_nav.rviz"/>
  </group>
</launch>
