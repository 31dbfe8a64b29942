# The ways in which one resource can come by another group's ID.

variable "admins" {
  default = ["198.51.100.0/24"]
}

module "cluster" {
  source = "./cluster"
  admins = var.admins
}

module "rules" {
  source   = "./rules"
  for_each = toset(["tcp", "udp"])
  protocol = each.key
  group    = module.cluster.worker_id
}

resource "aws_vpc" "main" {
  cidr_block = "10.40.0.0/16"
}

resource "aws_eip" "bastion" {}

resource "aws_security_group" "pair" {
  count = 2
  name  = "pair-${count.index}"
}

resource "aws_vpc_security_group_ingress_rule" "indexed" {
  security_group_id            = aws_security_group.pair[1].id
  referenced_security_group_id = aws_security_group.pair[0].id
  ip_protocol                  = "tcp"
  from_port                    = 1001
  to_port                      = 1001
}

resource "aws_vpc_security_group_ingress_rule" "counted" {
  count             = 2
  security_group_id = aws_security_group.pair[count.index].id
  cidr_ipv4         = aws_vpc.main.cidr_block
  ip_protocol       = "tcp"
  from_port         = 1002
  to_port           = 1002
}

locals {
  hidden = aws_security_group.pair[0].id
}

resource "aws_vpc_security_group_ingress_rule" "through_local" {
  security_group_id = local.hidden
  cidr_ipv4         = "192.0.2.0/24"
  ip_protocol       = "tcp"
  from_port         = 1003
  to_port           = 1003
}

resource "aws_security_group_rule" "late_cidr" {
  type              = "ingress"
  security_group_id = module.cluster.control_id
  cidr_blocks       = ["192.0.2.0/24", "${aws_eip.bastion.public_ip}/32"]
  protocol          = "tcp"
  from_port         = 22
  to_port           = 22
}

resource "aws_security_group" "mixed" {
  name = "mixed"
  ingress {
    protocol        = "tcp"
    from_port       = 1004
    to_port         = 1004
    security_groups = [aws_security_group.pair[0].id]
  }
  dynamic "ingress" {
    for_each = [1005]
    content {
      protocol        = "tcp"
      from_port       = ingress.value
      to_port         = ingress.value
      security_groups = [aws_security_group.pair[1].id]
    }
  }
}

resource "aws_security_group" "twice" {
  name = "twice"
  ingress {
    protocol        = "tcp"
    from_port       = 1007
    to_port         = 1007
    security_groups = [aws_security_group.pair[0].id]
  }
  ingress {
    protocol        = "udp"
    from_port       = 1007
    to_port         = 1007
    security_groups = [aws_security_group.pair[0].id]
  }
}

resource "aws_security_group" "late" {
  name = "late"
  dynamic "ingress" {
    for_each = toset(split(",", "${aws_eip.bastion.public_ip}/32"))
    content {
      protocol    = "tcp"
      from_port   = 1006
      to_port     = 1006
      cidr_blocks = [ingress.value]
    }
  }
}
